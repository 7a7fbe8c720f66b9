"""Texts for the tests of duplicates."""

BLURB = (
    "本厂建于一九九八年，坐落在江边的工业园区，现有厂房三万平方米，员工两百余名。"
    "我们坚持从原料入库到成品出厂层层把关，每一批货物都附有完整的检验记录。"
    "多年来，客户遍布全国各地，部分订单远销海外，口碑稳步提升。"
    "厂里设有独立的研究小组，可以按照来图来样安排试制，交期短，响应快。"
    "仓库常年备有现货，下单当天即可发出，运输途中的损失由我方承担。"
    "欢迎新老朋友随时来电咨询，也欢迎到现场参观指导，共同商讨长期合作。"
)
ARTICLE = (
    "入冬以后，车间早晚温差加大，清晨开机时最好先空转一刻钟，等油温上来再开始干活。"
    "老师傅的经验是先听声音，再摸外壳，最后才看仪表，因为许多毛病在读数变化之前就有征兆。"
    "交接班的记录要写清楚异常出现的时间和当时的工况，含糊的描述对下一班毫无帮助。"
    "每周安排一次彻底的清扫，把角落里的碎屑和油泥除掉，顺便检查各处有没有松动和渗漏。"
    "这些事情看起来琐碎，坚持一年下来，停机的次数却能明显减少。"
)
NOTICE = (
    "因园区线路改造，本厂定于下周三停电一天，当日暂停发货和接待，"
    "已经确认的订单顺延到次日处理，给各位带来不便，敬请谅解。"
)
ENGLISH = (
    "When the shop floor is cold, let the machine idle until the oil has warmed. Listen before "
    "you look at any gauge, because most faults announce themselves by sound. Write down when "
    "each oddity began and what the load was, since a vague note helps nobody on the next shift."
)
OTHER_ENGLISH = (
    "The harbour market opens before dawn, and the best fish is gone within the hour. Buyers "
    "from the hill villages share a van, argue over prices all the way down, and drive home "
    "again in silence while the ice melts slowly through the wooden crates behind them."
)
RUSSIAN = (
    "Когда в цехе холодно, дайте станку поработать вхолостую, пока масло не прогреется. Сначала "
    "слушайте, потом смотрите на приборы, потому что многие неполадки слышны заранее. Запишите, "
    "когда началась странность и какой была нагрузка, иначе сменщику заметка не поможет."
)
OTHER_RUSSIAN = (
    "Рынок в порту открывается до рассвета, и лучшую рыбу разбирают за час. Покупатели из горных "
    "деревень едут в одном фургоне, всю дорогу спорят о ценах, а обратно возвращаются молча, пока "
    "лёд медленно тает в деревянных ящиках у них за спиной."
)
