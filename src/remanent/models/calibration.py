"""Everyday sentences. Their mean vectors show what a model says of any text, which is then taken out of all."""

SENTENCES = """
The train was twenty minutes late again this morning.
I have been learning to bake bread, and the last loaf finally rose.
Could you send me the report before the meeting on Thursday?
Our daughter starts school in September and is very excited.
The server returned an error after the latest deployment.
We spent the weekend hiking in the mountains with friends.
Thanks so much, that really helps!
Prices rose faster than wages for the third year running.
My knee still hurts when I climb the stairs.
She plays the violin in a small orchestra.
Add the onions and cook them gently until they are soft.
The function takes a list of strings and returns a number.
What time does the museum open?
He was promoted to team lead last spring.
The cat knocked a plant off the shelf.
Researchers measured the temperature of the ocean at several depths.
I prefer tea to coffee in the afternoon.
The contract can be cancelled with thirty days of notice.
That film was much better than the book.
Remember to water the garden while we are away.
They won the match in the final minute.
Here are a few tips for sleeping better.
The city council voted to build a new bridge.
I feel nervous about the interview tomorrow.
Customers keep asking for a cheaper plan.
My grandmother taught me how to knit.
Install the package and restart your computer.
It rained all day, so we stayed home and played cards.
The empire fell after a long and costly war.
Wow, congratulations! How did you celebrate?
I need new shoes and a warm jacket for winter.
The doctor changed the dose of my medication.
We booked a hotel near the beach for our holiday.
Her paintings are full of light and colour.
The car makes a strange noise when it turns left.
Volunteering has given me a sense of purpose.
Save a little each month and pay off the loan first.
The tests pass locally but fail on the build machine.
Our neighbours are selling their house.
Please write a short story about a lonely robot.
I try to go running three times a week.
The camera on this phone takes great photos at night.
Students must hand in their essays by noon.
Sorry to hear that, I hope things get easier soon.
The restaurant on the corner serves excellent fish.
We decided to postpone the launch.
My brother called to talk about the wedding.
Trees absorb carbon and give shelter to birds.
""".strip().splitlines()
